"""Where things stand on the screen."""


def boxes(page, selector):
    """The left, top, right and bottom of each element on the screen."""
    script = """
        return [...document.querySelectorAll(arguments[0])]
            .map((own) => own.getBoundingClientRect())
            .map(({ left, top, right, bottom }) => [left, top, right, bottom]);
    """
    return page.run(script, selector)


def touch(page, x, y):
    """As a finger does it: the pointer arrives and clicks in one go."""
    for kind, points in ("touchStart", [{"x": x, "y": y}]), ("touchEnd", []):
        event = {"type": kind, "touchPoints": points}
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", event)


def keeps_numbers_in_place(page, selector):
    """Whether each digit of a line stands to the right of all that is written before it."""
    script = """
        const texts = document.createTreeWalker(arguments[0], NodeFilter.SHOW_TEXT);
        const letters = [];
        while (texts.nextNode()) {
            for (const { 0: letter, index } of texts.currentNode.data.matchAll(/[\\p{L}\\d]/gu)) {
                const range = new Range();
                range.setStart(texts.currentNode, index);
                range.setEnd(texts.currentNode, index + 1);
                letters.push([letter, range.getBoundingClientRect().left]);
            }
        }
        return letters;
    """
    letters, lefts = zip(*page.run(script, page.all(selector)[0]), strict=True)
    digits = [i for i, letter in enumerate(letters) if letter.isdigit()]
    return bool(digits) and all(lefts[i] == max(lefts[: i + 1]) for i in digits)
