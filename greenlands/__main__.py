from greenlands.cli import main

main()
