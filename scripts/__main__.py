"""What `clgauge tabulate` runs: this file and its package, as an archive inside the program."""

import sys

from clgauge_scripts import tabulate

sys.exit({"tabulate": tabulate.main}[sys.argv[1]](sys.argv[2:]))
