"""Firefox and WebKit, in which a tab can be opened, scripted, clicked, hidden and closed."""

import itertools
import json
import os
from contextlib import closing, contextmanager

import websocket
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder

from tests.processes import free_port, running, system_program

# Every host but the loopback ones goes to a proxy that is not there.
FIREFOX_PREFERENCES = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_remote_dns": True,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disablePrefetch": True,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Firefox:
    """Speaks WebDriver BiDi on Firefox's own port, since Debian has no geckodriver."""

    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self._ask("session.new", capabilities={})

    def _ask(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv())).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def new_tab(self):
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self._ask(
            "script.evaluate",
            expression=expression,
            target={"context": self._tab},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def click(self, x, y):
        steps = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._ask("input.performActions", context=self._tab, actions=[mouse])

    def hide(self):
        self._ask("browsingContext.create", type="tab")

    def close_tab(self):
        self._ask("browsingContext.close", context=self._tab)


@contextmanager
def firefox(folder):
    preferences = FIREFOX_PREFERENCES | {"network.proxy.socks_port": free_port()}
    (folder / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(to)});\n' for name, to in preferences.items())
    )
    options = ["--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", 0]
    env = os.environ | {"HOME": str(folder)}
    with running([system_program("firefox-esr"), *options], env=env) as process:
        address = process.says(r"BiDi listening on (ws://\S+)\n")[1]
        socket = websocket.create_connection(f"{address}/session", 120, suppress_origin=True)
        with closing(socket):
            yield Firefox(socket)


class WebKit:
    def __init__(self, driver):
        self._driver, self._first_tab = driver, driver.current_window_handle

    def new_tab(self):
        self._driver.switch_to.window(self._first_tab)
        self._driver.switch_to.new_window("window")

    def open(self, url):
        self._driver.get(url)

    def evaluate(self, expression):
        return self._driver.execute_script(f"return {expression}")

    def click(self, x, y):
        actions = ActionBuilder(self._driver)
        actions.pointer_action.move_to_location(x, y).click()
        actions.perform()

    def hide(self):
        self._driver.minimize_window()

    def close_tab(self):
        self._driver.close()


@contextmanager
def webkit(folder):
    program = system_program("WebKitWebDriver")
    with running([system_program("Xvfb"), "-displayfd", 1, "-nolisten", "tcp"]) as screen:
        env = os.environ | {
            "DISPLAY": ":" + screen.says(r"(?m)^(\d+)\n")[1],
            "HOME": str(folder),
            # Without a graphics card, compositing takes ten times the CPU.
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(program, env=env)) as driver:
            yield WebKit(driver)
