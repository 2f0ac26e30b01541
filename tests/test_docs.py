import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_example_stage_works():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/contributing.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert names["found"].label == "clipping"


def test_links_in_the_docs_lead_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("resources/models/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
