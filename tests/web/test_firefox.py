"""The main path in a second browser engine. Playwright cannot drive a stock Firefox, so this uses Selenium."""

import shutil

import pytest
from browsing import analyses
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from workbooks import CASES, workbook

NO_AXES = workbook(Costs=[["Cost", "Positive", "Negative"], ["Positive", 0, 160], ["Negative", 40, 0]], Cases=CASES)


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1300, 900)
        yield browser


def test_from_a_question_to_a_memo_and_a_what_if(firefox, served, tmp_path):
    def shown(selector, text=""):
        def found(_):
            is_loaded = firefox.execute_script("return document.readyState") == "complete"
            return is_loaded and next(
                (e for e in firefox.find_elements(By.CSS_SELECTOR, selector) if text in e.text), None
            )

        return WebDriverWait(firefox, 60, 0.1, [StaleElementReferenceException]).until(found)

    (tmp_path / "grid.xlsx").write_bytes(NO_AXES)
    firefox.get(served.address)
    shown("[type=file]").send_keys(str(tmp_path / "grid.xlsx"))
    shown(".option", "20%").click()
    shown(".result", "20% or more")

    shown("[aria-label='Cells of Costs'] [data-address=B3]").send_keys(Keys.ARROW_UP)
    firefox.switch_to.active_element.send_keys(Keys.ARROW_RIGHT)
    firefox.switch_to.active_element.send_keys(Keys.ENTER)
    shown("#menu:popover-open", "Costs!C2").find_elements(By.TAG_NAME, "button")[1].click()
    shown(".result", "50% or more")
    shown(".make").click()
    shown(".verdict", "1 of 3")
    assert analyses(served.out, "grid")[0]["costs"] == {"tp": 0, "fp": 160, "fn": 160, "tn": 0}

    shown(".tabs a", "What if").click()
    shown("[name=capacity]").send_keys("0")
    shown(".changes", "0 instead of no limit")
