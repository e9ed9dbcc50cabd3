"""What a user does on the page, for the browser tests."""

import json

import pypdfium2
from playwright.sync_api import expect

_DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, bytes] of Object.entries(files)) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector(".zone").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drop(page, files):
    """On the page that is open. Returns once that has been left."""
    page.wait_for_load_state()
    with page.expect_navigation(wait_until="commit"):
        page.evaluate(_DROP, {name: list(data) for name, data in files.items()})


def go_home(page):
    with page.expect_navigation():
        page.get_by_role("link", name="reportgen", exact=True).click()


def drop_at_home(page, files, period=""):
    go_home(page)
    page.get_by_label("Period").fill(period)
    drop(page, files)


def open_tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.locator("[aria-current]")).to_have_text(name)
    page.wait_for_load_state()


def press(page, name):
    """A button that leaves the page."""
    with page.expect_navigation(wait_until="commit"):
        page.get_by_role("button", name=name).click()


def settle(page):
    expect(page.locator("form.live")).not_to_have_attribute("aria-busy", "true")


def cell(page, sheet, address):
    return page.get_by_role("grid", name=f"Cells of {sheet}", exact=True).locator(f"[data-address={address}]")


def use_cell(page, sheet, address, choice, group=""):
    page.wait_for_load_state()
    cell(page, sheet, address).click()
    choices = page.get_by_role("dialog").get_by_role("group", name=group).get_by_role("button")
    (choices.nth(choice) if isinstance(choice, int) else choices.filter(has_text=choice)).click()
    settle(page)


def verdict(page):
    """The headline of a finished report."""
    return page.locator(".verdict .headline")


def result(page):
    """What follows from the form as it stands."""
    return page.get_by_role("region", name="The result")


def listed(page, name):
    return page.get_by_role("listitem").filter(has=page.get_by_role("link", name=name, exact=True))


def figures(page, name):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name, exact=True)).locator("td")


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value.path().read_bytes()


def first_page(page):
    with pypdfium2.PdfDocument(download(page, "Download the memo")) as memo:
        return " ".join(memo[0].get_textpage().get_text_range().split())


def analyses(out, folder):
    return json.loads((out / folder / "results.json").read_bytes())["analyses"]
