"""Types the examples of a page of the manual into a shell, and compares what they print with what the page shows.

docs/internals/testing.md says how to write an example.
"""

import argparse
import dataclasses
import difflib
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)
SAVE_AS = re.compile(r"\bas\s`([^`]+)`:\s*\Z")
NOT_RUN = re.compile(r"<!-- not run: .+ -->\s*\Z")
HERE_DOCUMENT = re.compile(r"<<'?(\w+)")
# A command's output ends with this character, the command's status, and this character again.
MARK = "\x1e"


@dataclasses.dataclass
class Command:
    line: int
    text: str
    shown: list = dataclasses.field(default_factory=list)


def console_commands(text, first_line):
    commands = []
    terminator = None
    for number, line in enumerate(text.splitlines(), first_line):
        if terminator or (commands and commands[-1].text.endswith("\\")):
            commands[-1].text += "\n" + line
            if line == terminator:
                terminator = None
        elif line.startswith("$ "):
            commands.append(Command(number, line.removeprefix("$ ")))
            document = HERE_DOCUMENT.search(line)
            terminator = document[1] if document else None
        else:
            commands[-1].shown.append(line)
    return commands


def page_commands(page, is_reference):
    text = page.read_text()
    commands = []
    for block in BLOCK.finditer(text):
        before = text[:block.start()]
        line = before.count("\n") + 2
        saved = SAVE_AS.search(before)
        if NOT_RUN.search(before):
            continue
        if saved:
            commands.append(Command(line, f"printf %s {shlex.quote(block['text'])} >{shlex.quote(saved[1])}"))
        elif block["language"] == "console":
            commands += console_commands(block["text"], line)
        elif block["language"] == "sh" and not is_reference:
            sys.exit(f"{page}:{line}: make this a `console` block, or say why it is not run")
    return commands


def run_in_one_shell(commands, programs, is_reference):
    """Gives the output and the status of each command that the shell reached."""
    # `(exit $status)` puts $? back, for a page that goes on with `echo $?`.
    after_each = f"\nstatus=$?; printf '{MARK}%s{MARK}' $status; (exit $status)\n"
    with tempfile.TemporaryDirectory() as scratch:
        # A PostgreSQL server that root starts runs as another user.
        os.chmod(scratch, 0o755)
        folder = pathlib.Path(scratch, "work")
        if is_reference:
            shutil.copytree(ROOT / "examples/customers", folder)
        else:
            folder.mkdir()
        script = pathlib.Path(scratch, "page.sh")
        script.write_text("".join(command.text + after_each for command in commands))
        environment = {"PATH": f"{programs}:{os.environ['PATH']}", "HOME": scratch, "TMPDIR": scratch,
                       "LC_ALL": "C.UTF-8"}
        shell = subprocess.run(["bash", script], cwd=folder, env=environment, stdin=subprocess.DEVNULL, timeout=300,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace")
    pieces = shell.stdout.split(MARK)
    return [(output, int(status)) for output, status in zip(pieces[0::2], pieces[1::2])]


def matches(shown, printed):
    """`...` stands for any text, and on a line of its own for any lines."""
    pattern = ""
    for line in shown:
        pattern += r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
    return re.fullmatch(pattern, "".join(line + "\n" for line in printed)) is not None


def faults_of(commands, results):
    for index, (command, (output, status)) in enumerate(zip(commands, results)):
        printed = [line.rstrip() for line in output.splitlines()]
        status_is_shown = index + 1 < len(commands) and commands[index + 1].text == "echo $?"
        if status != 0 and not status_is_shown:
            yield command, f"ended with {status}, after printing:\n{output}"
        elif not matches(command.shown, printed):
            yield command, "\n".join(difflib.unified_diff(command.shown, printed, "the page", "printed", lineterm=""))
    if len(results) < len(commands):
        yield commands[len(results)], "ended the shell"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=pathlib.Path, help="the folder with mloadc and the drop-in commands")
    parser.add_argument("pages", type=pathlib.Path, nargs="+")
    arguments = parser.parse_args()
    failed = False
    for page in arguments.pages:
        is_reference = page.resolve().parent.name == "reference"
        commands = page_commands(page, is_reference)
        if not commands and not is_reference:
            sys.exit(f"{page} has no example to run")
        results = run_in_one_shell(commands, arguments.programs.resolve(), is_reference)
        print(f"{page}: ran {len(results)} commands")
        for command, fault in faults_of(commands, results):
            print(f"{page}:{command.line}: $ {command.text.splitlines()[0]}\n{fault}\n")
            failed = True
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
