"""Real browsers, which can look up no host, and a tab to use as a reader would."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait
from selenium_axe_python import Axe

from tests.helpers import require

in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)
DOWNLOADS = Path(tempfile.gettempdir()) / f"chisim-downloads-{os.getpid()}"


def _chromium():
    driver = shutil.which("chromedriver")
    require(driver, "Chromium and its driver")
    options = webdriver.ChromeOptions()
    flags = [
        "headless",
        "disable-dev-shm-usage",
        "disable-background-networking",
        "disable-component-update",
        "window-size=1400,900",
        "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium has none for root
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(DOWNLOADS)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox():
    driver = shutil.which("geckodriver")
    if not driver:
        pytest.skip("needs Firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox") or ""
    for flag in ("--headless", "--width=1400", "--height=900"):
        options.add_argument(flag)
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(DOWNLOADS))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


BROWSERS = {"chromium": _chromium, "firefox": _firefox}


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script
        self.is_chromium = browser.name != "firefox"
        browser.switch_to.new_window("tab")

    def close(self):
        self.run("try { localStorage.clear() } catch {}")
        faults = self.browser.get_log("browser") if self.is_chromium else []
        self.browser.close()
        self.browser.switch_to.window(self.browser.window_handles[0])
        shutil.rmtree(DOWNLOADS, ignore_errors=True)
        assert not [fault for fault in faults if fault["source"] != "network"]

    def open(self, address):
        self.browser.get(address if "://" in address else Path(address).resolve().as_uri())

    def as_phone(self, width=390, height=664):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": True}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((x) => x.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return "".join(self.texts(selector)[:1])

    def button(self, start):
        """The last that begins so, as that is in the topmost dialog."""
        found = self.browser.find_elements("xpath", f'//button[starts-with(., "{start}")]')
        return found[-1]

    @property
    def focused(self):
        return self.browser.switch_to.active_element

    def wait(self, condition):
        waiting = WebDriverWait(self.browser, 20, 0.02, [StaleElementReferenceException])
        waiting.until(lambda _: condition())

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def double_click(self, target):
        actions = ActionChains(self.browser, duration=0).move_to_element(target)
        actions.click().pause(0.1).click().perform()

    def tab_to(self, selector):
        """Returns how many presses it took."""
        for count in range(1, 150):
            self.press(Keys.TAB)
            if self.run("return document.activeElement.matches(arguments[0])", selector):
                return count
        pytest.fail(f"{selector} cannot be reached")

    def sees(self, target):
        """Whether its middle is on the screen, with nothing over it."""
        script = """
            const { x, y, width, height } = arguments[0].getBoundingClientRect();
            return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2));
        """
        return self.run(script, target)

    def downloaded(self, name):
        self.wait(lambda: (DOWNLOADS / name).exists() and (DOWNLOADS / name).stat().st_size)
        return Path(shutil.move(DOWNLOADS / name, name)).resolve()

    def require_accessible(self):
        """By axe-core's rules, and with nothing wider than the screen."""
        axe = Axe(self.browser)
        axe.inject()
        found = axe.run()["violations"]
        assert not [(x["id"], [node["html"][:200] for node in x["nodes"][:3]]) for x in found]
        root = "document.documentElement"
        assert self.run(f"return {root}.scrollWidth <= {root}.clientWidth")
