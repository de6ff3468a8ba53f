from greenlands.toolkit.cli import main

main()
