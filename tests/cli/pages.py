"""The report in a browser, and what a reader does with it."""

from pathlib import Path

from support import clgauge

KEYS = {
    "tab": "\ue004",
    "escape": "\ue00c",
    "space": " ",
    "end": "\ue010",
    "up": "\ue013",
    "right": "\ue014",
    "down": "\ue015",
}


class Page:
    def __init__(self, browser, *arguments, width=1280, dark=False):
        if arguments:
            assert clgauge("report", *arguments).stderr.count("\n") == 1
        self.browser = browser
        browser.show(Path("report.html").resolve().as_uri(), width, dark)
        assert self.each("html", "[innerWidth, e.scrollWidth - e.clientWidth]") == [[width, 0]]
        assert len(self.each("script")) == 1 and not self.each("img, iframe, b, [src], a:not([href^='#'])")
        assert all(self.each("a", "document.querySelector(e.getAttribute('href')) !== null"))
        assert browser.run("return performance.getEntriesByType('resource').length") == 0 and not browser.errors()
        # No label is cut off at its plot's edge, or too small to read.
        inside = """(([a, b]) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.height >= 8 || e.textContent)(
            [e, e.ownerSVGElement].map(each => each.getBoundingClientRect()))"""
        assert {*self.shown(".plot text", inside)} <= {True}

    def each(self, selector, expression="e.textContent.trim().replace(/\\s+/g, ' ')", where="true"):
        found = f"[...document.querySelectorAll(arguments[0])].filter(e => {where})"
        return self.browser.run(f"return {found}.map(e => {expression})", selector)

    def shown(self, selector, *expression):
        return self.each(selector, *expression, where="e.checkVisibility() && getComputedStyle(e).display != 'none'")

    def point_at(self, selector, pointer="mouse", press=False):
        """At the middle of the first such element."""
        script = """const e = document.querySelector(arguments[0]);
            e.scrollIntoView({block: 'center'});
            const box = e.getBoundingClientRect();
            return [box.left + box.width / 2, box.top + box.height / 2].map(Math.round)"""
        x, y = self.browser.run(script, selector)
        steps = [{"type": "pointerMove", "x": x, "y": y, "duration": 0}]
        steps += [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp") if press]
        self.browser.act({"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": steps})

    def press(self, *names, within=None):
        if within:
            self.browser.run("document.querySelector(arguments[0]).focus()", within)
        steps = [{"type": step, "value": KEYS[name]} for name in names for step in ("keyDown", "keyUp")]
        self.browser.act({"type": "key", "id": "keys", "actions": steps})

    @property
    def reading(self):
        return self.shown("#reading p", "[...e.childNodes].map(part => part.textContent).join(': ')")
