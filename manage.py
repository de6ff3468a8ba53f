#!/usr/bin/env python
from greenlands.cli import main

if __name__ == "__main__":
    main()
