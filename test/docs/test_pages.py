"""The manual's links lead somewhere, and run_examples.py notices an example that is wrong."""

import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

from run_examples import BLOCK, ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    """The file and the anchor of each link that stays within the project."""
    for target in re.findall(r"\]\(([^)\s:]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_each_link_has_a_target(self):
        for page in [*ROOT.glob("*.md"), *MANUAL]:
            for target, anchor in links(page):
                with self.subTest(page=page.name, target=target.name, anchor=anchor):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_index_lists_each_page(self):
        index = ROOT / "docs/README.md"
        listed = {target for target, _ in links(index)}
        self.assertEqual(set(MANUAL) - listed, {index})


class Runner(unittest.TestCase):
    def passes(self, text):
        with tempfile.TemporaryDirectory() as folder:
            page = pathlib.Path(folder, "page.md")
            page.write_text(text)
            runner = subprocess.run([sys.executable, ROOT / "test/docs/run_examples.py", folder, page],
                                    capture_output=True, text=True)
        self.assertEqual(runner.stderr.count("Traceback"), 0, runner.stderr)
        return runner.returncode == 0

    def test_true_examples_pass(self):
        for session in ["$ seq 4\n1\n...\n4", "$ echo a b c\na ... c", "$ false\n$ echo $?\n1",
                        "$ wc -l <<'EOF'\n$ x\nEOF\n1", "$ x=1\n$ echo \\\n  $x\n1"]:
            with self.subTest(session):
                self.assertTrue(self.passes(f"```console\n{session}\n```\n"))

    def test_false_examples_fail(self):
        for session in ["$ echo a\nb", "$ seq 2\n1", "$ seq 1\n1\n2", "$ seq 2\n1...", "$ echo a >&2", "$ false",
                        "$ false\n$ echo $?\n0", "$ exit\n$ echo a\na"]:
            with self.subTest(session):
                self.assertFalse(self.passes(f"```console\n{session}\n```\n"))

    def test_a_saved_block_becomes_a_file(self):
        self.assertTrue(self.passes("Save it as `a`:\n\n```\nit's $x\n```\n```console\n$ cat a\nit's $x\n```\n"))

    def test_a_guide_cannot_skip_commands_in_silence(self):
        example = "```console\n$ true\n```\n"
        self.assertFalse(self.passes("No example.\n"))
        self.assertFalse(self.passes(example + "```sh\nfalse\n```\n"))
        self.assertTrue(self.passes(example + "<!-- not run: it fails -->\n```sh\nfalse\n```\n"))
