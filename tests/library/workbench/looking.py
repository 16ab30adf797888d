"""Ways to find things in the page."""

from playwright.sync_api import expect

from arcloom.vision.pictures.palette import PALETTE

PIXELS = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 64, 64).data]"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def at_step(page, step):
    expect(page.locator(".grid")).to_have_attribute("data-step", str(step))


def press_to_reach(page, key, step):
    page.keyboard.press(key)
    at_step(page, step)


def point_at(page, x, y):
    box = page.locator(".grid").bounding_box()
    return box["x"] + (x + 0.5) * box["width"] / 64, box["y"] + (y + 0.5) * box["height"] / 64


def shows(page, board, canvas=".grid canvas"):
    colours = [channel for cell in board.flat for channel in (*PALETTE[cell], 255)]
    return page.locator(canvas).evaluate(PIXELS) == colours


def toast(page, text):
    expect(page.locator("#toasts")).to_contain_text(text)
