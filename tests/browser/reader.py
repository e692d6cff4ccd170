"""A page in the browser, used as a person would use it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import harness

PRESS, RELEASE = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))


def move_to(x: float, y: float) -> dict[str, object]:
    return {"type": "pointerMove", "duration": 50, "x": round(x), "y": round(y)}


class Reader:
    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.opened: list[str] = []
        self.is_chromium = driver.name != "firefox"
        if self.is_chromium:
            self.emulate()
            driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
            driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})
        driver.set_window_size(1900, 800)
        self.console()
        self.requests()

    def log(self, kind: str) -> list[Any]:
        return self.driver.get_log(kind) if self.is_chromium else []

    def console(self) -> list[str]:
        """Since the last call, as are the requests."""
        return [entry["message"] for entry in self.log("browser")]

    def requests(self) -> list[str]:
        events = [json.loads(entry["message"])["message"] for entry in self.log("performance")]
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return [url for url in urls if url != "data:,"]  # the empty icon

    def open(self, page: Path, choices: str = "") -> None:
        """@choices is the address from its #."""
        self.opened.append(page.as_uri())
        self.driver.get("about:blank")
        self.driver.get(page.as_uri() + choices)

    def open_narrow(self, page: Path, width: int = 390) -> None:
        """As on a phone. Firefox has no window so narrow, so there the page is put in a frame."""
        if self.is_chromium:
            self.emulate_phone(width)
            self.open(page)
            return
        outer = harness.new_folder() / "phone.html"
        outer.write_text(f'<!doctype html><body style="margin: 0"><iframe src="{page.as_uri()}" '
                         f'width="{width}" height="640" style="border: 0"></iframe>')
        self.open(outer)
        self.driver.switch_to.frame(0)

    def choices(self) -> str:
        return self.each("body", "location.hash")[0]

    def each(self, selector: str, expression: str) -> list[Any]:
        """The JavaScript @expression, of each `node`."""
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})",
            selector)

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "node.textContent")

    def text(self, selector: str) -> str:
        text, = self.texts(selector)
        return text

    def rows(self, within: str) -> list[list[str]]:
        """The first table's cells. A shortened name is given in full."""
        return self.each(f"{within} table", """[...node.tBodies[0].rows].map((row) =>
            [...row.cells].map((cell) =>
                cell.querySelector("[title]")?.title ?? cell.textContent))""")[0]

    def find(self, selector: str, text: str | None = None) -> Any:
        index = 0 if text is None else self.texts(selector).index(text)
        return self.driver.execute_script("""
            const node = document.querySelectorAll(arguments[0])[arguments[1]];
            node.scrollIntoView({block: "center", inline: "end"});
            return node""", selector, index)

    def click(self, selector: str, text: str | None = None) -> None:
        self.find(selector, text).click()

    def type(self, selector: str, *keys: str) -> None:
        self.find(selector).send_keys(*keys)

    def choose(self, menu: str, text: str) -> None:
        index = self.texts(f"{menu} option").index(text)
        self.driver.find_elements("css selector", f"{menu} option")[index].click()

    def press(self, *keys: str) -> None:
        """On whatever has the focus."""
        self.driver.switch_to.active_element.send_keys(*keys)

    def emulate(self, media: str = "", scheme: str = "light") -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def emulate_phone(self, width: int) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": True})
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def stroke(self, selector: str, pointer: str, *points: tuple[float, float]) -> None:
        """Press a "mouse" or a "touch" on the first point, and let go on the last. Points are
        shares of the element's width and height."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect().toJSON()",
                                         self.find(selector))
        first, *rest = (move_to(box["x"] + x * box["width"], box["y"] + y * box["height"])
                        for x, y in points)
        self.act(pointer, first, PRESS, *rest, RELEASE)

    def act(self, pointer: str, *actions: dict[str, object]) -> None:
        self.driver.execute("actions", {"actions": [{
            "type": "pointer", "id": pointer, "parameters": {"pointerType": pointer},
            "actions": actions}]})

    def overflows(self, selector: str) -> list[bool]:
        return self.each(selector, "node.scrollWidth > node.clientWidth + 1")

    def boxes(self, selector: str) -> list[dict[str, float]]:
        """Those of the contents of the elements, where they take any room."""
        boxes = self.each(selector, """{
            const range = new Range();
            range.selectNodeContents(node);
            return range.getBoundingClientRect().toJSON() }""")
        return [box for box in boxes if box["width"]]

    def is_in_view(self, selector: str) -> bool:
        """Whether the element's start is on the screen, with nothing over it."""
        return self.each(selector, """{
            const {left, top, height} = node.getBoundingClientRect();
            return node.contains(document.elementFromPoint(left + 20, top + height / 2)) }""")[0]

    def lay_out_for_paper(self) -> None:
        """Apply the rules for print on the screen, which both browsers can."""
        self.each("body", """{
            dispatchEvent(new Event("beforeprint"));
            for (const rule of document.styleSheets[0].cssRules) {
                if (rule.media?.mediaText === "print") rule.media.mediaText = "all";
            } }""")
