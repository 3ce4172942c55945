"""Writes the man pages from what each command prints for --help, so that the two cannot differ.

Usage: man_pages.py FOLDER MLOADC [DROP_IN...]
"""

import pathlib
import re
import subprocess
import sys

HEADING = re.compile(r"(\S[^.]*):")
ENTRY = re.compile(r"  (\S.*?)(?: {2,}(\S.*))?")
TRADEMARKS = ("Teradata and the names of its utilities are trademarks of Teradata Corporation. "
              "mloadc is not affiliated with Teradata Corporation, nor endorsed by it.")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def roff(text: str) -> str:
    """A line of text that roff prints as it is, fit to be copied to a shell."""
    for plain, escaped in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("~", r"\(ti"):
        text = text.replace(plain, escaped)
    return r"\&" + re.sub(r"`([^`]*)`", r"\\fB\1\\fR", text)


def parts_of(lines: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The help's prose, and the indented lines under each of its headings."""
    prose: list[str] = []
    sections: dict[str, list[str]] = {}
    section: list[str] = []
    for line in lines:
        if heading := HEADING.fullmatch(line):
            section = sections.setdefault(heading[1].replace("`", ""), [])
        elif line.startswith("  "):
            section.append(line)
        else:
            prose.append(line)
    return prose, sections


def entries(lines: list[str]) -> list[str]:
    """Options and their like. A long one has its description on the next line."""
    page = []
    for line in lines:
        if entry := ENTRY.fullmatch(line.rstrip()):
            term = re.sub(r"(?<=\w),-", ", -", entry[1])
            page += [".TP", rf"\fB{roff(term)}\fR"] + ([roff(entry[2])] if entry[2] else [])
        else:
            page.append(roff(line.strip()))
    return page


def man_page(name: str, version: str, help_text: str, related: list[str]) -> str:
    summary, usage, *rest = help_text.splitlines()
    prose, sections = parts_of(rest)
    page = [f'.TH {name.upper()} 1 "" "{version}" "User Commands"', ".nh", ".ad l",
            ".SH NAME", rf"{name} \- {roff(summary)[2:]}",
            ".SH SYNOPSIS", roff(usage.removeprefix("Usage: ")),
            ".SH DESCRIPTION", roff(summary + ".")]
    for paragraph in filter(str.strip, "\n".join(prose).split("\n\n")):
        page += [".PP", *map(roff, paragraph.strip().splitlines())]
    for heading, lines in sections.items():
        page.append(f'.SH "{heading.upper()}"')
        page += [".nf", *(roff(line[2:]) for line in lines), ".fi"] if heading.startswith("Example") else entries(lines)
    page += ['.SH "SEE ALSO"', ", ".join(rf"\fB{roff(other)}\fR(1)" for other in related)]
    return "\n".join([*page, ".SH TRADEMARKS", roff(TRADEMARKS), ""])


def main(folder: str, mloadc: str, *drop_ins: str) -> None:
    overview = output_of(mloadc, "--help")
    commands = [line.split()[0] for line in parts_of(overview.splitlines()[2:])[1]["Commands"]]
    helps = {f"mloadc-{command}": output_of(mloadc, command, "--help") for command in commands if command != "help"}
    command_pages = list(helps)
    helps |= {name: output_of(str(pathlib.Path(mloadc).with_name(name)), "--help") for name in drop_ins}
    helps["mloadc"] = overview

    version = output_of(mloadc, "--version").strip()
    pathlib.Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in helps.items():
        page = man_page(name, version, text, command_pages if name == "mloadc" else ["mloadc"])
        pathlib.Path(folder, f"{name}.1").write_text(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
