"""Usage: extract.py OUTPUT PAGE...

Writes the pages' C++ samples as one source file. Each page gets a namespace, and a sample made
of statements becomes a test.
"""

import re
import sys
from pathlib import Path

INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
# The reader's own functions, which readers_code.h defines.
DECLARATION = re.compile(r"^[\w:]+ my_\w+\([^{};]*\);", re.MULTILINE)


def main(output, *pages):
    includes = ['#include "tests/docs/readers_code.h"']
    parts = []
    for page in map(Path, pages):
        text = page.read_text()
        parts.append(f"namespace page_{page.stem.replace('-', '_').lower()} {{")
        for number, sample in enumerate(re.finditer(r"```cpp\n(.*?)```", text, re.DOTALL)):
            includes += INCLUDE.findall(sample[1])
            code = DECLARATION.sub("", INCLUDE.sub("", sample[1]))
            line = text.count("\n", 0, sample.start(1)) + 1
            code = f'#line {line} "{page}"\n{code}'
            if not re.search(r"^(SHAPEFUZZ_\w+|TEST)\(", code, re.MULTILINE):
                code = f"TEST_F(Statements, {page.stem}{number}) {{\n{code}}}"
            parts.append(code)
        parts.append("}")
    Path(output).write_text("\n".join([*includes, *parts, ""]))


main(*sys.argv[1:])
