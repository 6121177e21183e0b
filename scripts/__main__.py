"""What `clgauge tabulate` and `clgauge report` run: this file and its package, as an archive inside the program."""

import sys

from clgauge_scripts import report, tabulate

sys.exit({"tabulate": tabulate.main, "report": report.main}[sys.argv[1]](sys.argv[2:]))
