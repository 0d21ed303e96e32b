"""HTTP to an OpenAI-compatible server, with a deadline and bounded retries."""

import json
import os
import threading
from concurrent.futures import Future
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from rei_core import InfrastructureError, InputError

KEY_VARIABLES = ("REI_API_KEY", "OPENAI_API_KEY")
RETRIES = 4
LONGEST_PAUSE = 60.0
"""A longer Retry-After is cut to this many seconds."""
MAX_REPLY_BYTES = 8 * 2**20

_PASSING = (408, 409, 429, 500, 502, 503, 504)


class RefusedError(InfrastructureError):
    """The server understood the request and will not serve it as it is."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return min(max(float(retry_after), 0), LONGEST_PAUSE)
        except ValueError:
            try:
                return min(super().parse_retry_after(retry_after), LONGEST_PAUSE)
            except InvalidHeader:
                return 0


class Server:
    """The key comes from the environment, and leaves this class only in a request's header."""

    def __init__(self, url: str, timeout: float) -> None:
        self.url, self._timeout = url, timeout
        self._key = next(filter(None, (os.getenv(name, "").strip() for name in KEY_VARIABLES)), "")
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("the API key in the environment has characters that no key has")
        retry = _Retry(
            total=RETRIES,
            read=1,
            status_forcelist=_PASSING,
            allowed_methods=None,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.mount(url, HTTPAdapter(max_retries=retry, pool_maxsize=1024))

    def request(self, route: str, body: Any = None) -> Any:
        """The reply's JSON. With a body it is a POST."""
        # A socket's timeout is for each read, so a server that trickles bytes would never meet it.
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(self._exchange(route, body))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        patience = 2 * self._timeout + RETRIES * min(LONGEST_PAUSE, self._timeout)
        try:
            return outcome.result(patience)
        except TimeoutError:
            raise InfrastructureError(f"{self.url} gave no whole reply in {patience:g} s") from None

    def _exchange(self, route: str, body: Any) -> Any:
        try:
            with self._session.request(
                "GET" if body is None else "POST",
                f"{self.url}/{route}",
                json=body,
                auth=self._sign,
                timeout=self._timeout,
                allow_redirects=False,  # The dialogue goes to the address given, and no other.
                stream=True,
            ) as response:
                data = b""
                for piece in response.iter_content(2**16):
                    if len(data := data + piece) > MAX_REPLY_BYTES:
                        raise InfrastructureError(f"{self.url} sent over {MAX_REPLY_BYTES} bytes")
        except requests.RequestException as error:
            late = "timed out" in str(error)
            cause = f"no reply in {self._timeout:g} s" if late else self._safe(str(_root(error)))
            raise InfrastructureError(f"cannot reach {self.url}: {cause}") from None
        text, status = data.decode(errors="replace"), response.status_code
        if status != 200:
            message = f"{self.url} answered {status}: {self._safe(text)}"
            if status in (401, 403):
                message += f" (the key is read from {' or '.join(KEY_VARIABLES)})"
            raise (
                InfrastructureError(message)
                if status in _PASSING
                else RefusedError(message, status)
            )
        try:
            return json.loads(self._without_key(text))
        except (ValueError, RecursionError):
            raise InfrastructureError(f"{self.url} sent no JSON: {self._safe(text)}") from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _without_key(self, text: str) -> str:
        # Servers echo a key that they refuse. One as short as "none" is no secret, and is a word.
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text

    def _safe(self, text: str) -> str:
        return "".join(c if c.isprintable() else " " for c in self._without_key(text)[:300])


def _root(error: BaseException) -> BaseException:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error
