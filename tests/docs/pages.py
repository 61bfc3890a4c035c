"""The manual's pages, and the code and links in them."""

import re

from program import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def name_of(page):
    return str(page.relative_to(ROOT))


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def blocks(page, language):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [code for its_language, code in found if its_language == language]


def spans(page):
    found = re.findall(r"`([^`]+)`", prose(page))
    return [" ".join(span.replace(r"\|", "|").split()) for span in found]


def links(page):
    """The file and the anchor of each link that stays within the project."""
    targets = re.findall(r"\]\(([^)]+)\)", prose(page))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
