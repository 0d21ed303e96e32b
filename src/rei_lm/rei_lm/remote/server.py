"""Sends HTTP requests to an OpenAI-compatible server. The `openai` client makes the retries."""

import json
import math
import os
import ssl
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

from rei_core import InfrastructureError, InputError
from rei_lm.remote.throttle import Throttle

KEY_VARIABLES = ("REI_API_KEY", "OPENAI_API_KEY")
RETRIES = 4
LONGEST_PAUSE = 60.0
"""A longer Retry-After is cut to this many seconds."""
MAX_REPLY_BYTES = 8 * 2**20

_TEMPORARY_STATUSES = (408, 409, 429, 500, 502, 503, 504)
_FIRST_PAUSE = 0.5
_MESSAGE_CHARACTERS = 400
_MAX_CONNECTIONS = 1024


class StatusError(InfrastructureError):
    """The server's last answer had another status than 200."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class RefusedError(StatusError):
    """The server understood the request and will not serve it as it is."""


class _GiveUpError(openai.OpenAIError):
    """Ends a request at once. The client does not retry after an `OpenAIError`."""


@dataclass
class _Call:
    """One request with its retries."""

    attempts: int = 0
    timeouts: int = 0
    attempt_began: float = math.inf
    """When the present attempt began, on the monotonic clock. It is infinite between attempts."""
    abandoned: bool = False

    def check(self) -> None:
        """Raises if the caller has stopped waiting."""
        if self.abandoned:
            raise _GiveUpError("was given up")


class _Http(httpx2.Client):
    """The HTTP client under `openai`. Every attempt goes through `send`.

    That throttles requests, limits a reply's size, follows no redirect, and tells `openai` whether
    to retry. The key is added and removed here, so `openai` never has it and cannot log it.
    """

    def __init__(self, key: str) -> None:
        bundle = os.getenv("REQUESTS_CA_BUNDLE") or os.getenv("CURL_CA_BUNDLE")
        place: dict[str, Any] = {"capath" if os.path.isdir(bundle or "") else "cafile": bundle}  # noqa: PTH112
        super().__init__(
            verify=ssl.create_default_context(**place) if bundle else True,
            limits=httpx2.Limits(max_connections=_MAX_CONNECTIONS),
        )
        self._key, self._throttle = key, Throttle()
        self.thread = threading.local()

    def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        call: _Call = self.thread.call
        with self._throttle.turn(call.check):
            call.attempts, call.attempt_began = call.attempts + 1, time.monotonic()
            try:
                response, data = self._exchange(request, call)
            except httpx2.TimeoutException:
                if call.timeouts:
                    raise openai.APITimeoutError(request) from None
                call.timeouts += 1
                raise
            finally:
                call.attempt_began = math.inf
            status, pause = response.status_code, _retry_after(response.headers)
            temporary = _is_temporary(status, data.decode(errors="replace"))
            if status == 200:
                self._throttle.speed_up()
            elif status == 429 and temporary:
                self._throttle.slow_down(pause or _FIRST_PAUSE * 2 ** (call.attempts - 1))
        advice = {"x-should-retry": str(temporary).lower(), "retry-after": str(pause)}
        return httpx2.Response(status, headers=advice, content=data, request=request)

    def _exchange(self, request: httpx2.Request, call: _Call) -> tuple[httpx2.Response, bytes]:
        headers = request.headers.copy()
        headers.pop("Authorization", None)
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        signed = httpx2.Request(
            request.method,
            request.url,
            headers=headers,
            content=request.content,
            extensions=request.extensions,
        )
        # The dialogue goes to the address given, and no other.
        response, data = super().send(signed, stream=True, follow_redirects=False), bytearray()
        try:
            for piece in response.iter_bytes():
                call.check()
                data += piece
                if len(data) > MAX_REPLY_BYTES:
                    raise _GiveUpError(f"sent over {MAX_REPLY_BYTES} bytes")
        finally:
            response.close()
        return response, self.without_key(bytes(data))

    def without_key(self, data: bytes) -> bytes:
        """Returns the data with each occurrence of the API key replaced."""
        # Servers echo a key that they refuse. One as short as "none" is no secret, and is a word.
        if len(self._key) > 7:
            escaped = json.dumps(self._key)[1:-1]
            for spelling in (self._key, escaped, escaped.replace("/", "\\/")):
                data = data.replace(spelling.encode(), b"[key]")
        return data


class Server:
    """A connection to one server, which several threads may share.

    The API key is read from the first of `KEY_VARIABLES` that is set in the environment.
    """

    def __init__(self, url: str, timeout: float) -> None:
        self.url, self._timeout = url, timeout
        key = next(filter(None, (os.getenv(name, "").strip() for name in KEY_VARIABLES)), "")
        if not (key.isascii() and key.isprintable()):
            raise InputError("the API key in the environment has characters that no key has")
        self._http = _Http(key)
        self._client = openai.OpenAI(
            base_url=url,
            api_key="unused",
            timeout=timeout,
            max_retries=RETRIES,
            http_client=self._http,
        )

    def request(self, route: str, body: Any = None, until: float = math.inf) -> Any:
        """Sends a GET, or a POST if there is a body, and returns the reply's JSON.

        `until` is the time on the monotonic clock at which to give up, even if retries are left.

        Raises:
            RefusedError: The server refuses the request as it is.
            InfrastructureError: The server cannot be reached, keeps failing, or sends no JSON.
        """
        # A socket's timeout is for each read, so a server that trickles bytes would never meet it.
        attempt_limit = 2 * self._timeout + RETRIES * min(LONGEST_PAUSE, self._timeout)
        outcome, call = Future[Any](), _Call()

        def run() -> None:
            self._http.thread.call = call
            try:
                outcome.set_result(self._exchange(route, body))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not outcome.done():
            now = time.monotonic()
            if (left := min(until, call.attempt_began + attempt_limit) - now) <= 0:
                call.abandoned = True
                limit = "by the call's deadline" if now >= until else f"in {attempt_limit:g} s"
                raise InfrastructureError(f"{self.url} gave no whole reply {limit}")
            wait([outcome], min(left, attempt_limit, threading.TIMEOUT_MAX))
        return outcome.result()

    def _exchange(self, route: str, body: Any) -> Any:
        try:
            if body is None:
                response = self._client.get(route, cast_to=httpx2.Response)
            else:
                # json.dumps escapes a lone surrogate, on which the client's own encoder fails.
                content = json.dumps(body).encode()
                response = self._client.post(route, cast_to=httpx2.Response, content=content)
        except openai.APIStatusError as error:
            response = error.response
        except _GiveUpError as error:
            raise InfrastructureError(f"{self.url} {error}") from None
        except openai.APIConnectionError as error:
            late = isinstance(error, openai.APITimeoutError)
            cause = (
                f"no reply in {self._timeout:g} s" if late else self._safe(str(_root_cause(error)))
            )
            raise InfrastructureError(f"cannot reach {self.url}: {cause}") from None
        text, status = response.content.decode(errors="replace"), response.status_code
        if status != 200:
            message = f"{self.url} answered {status}: {self._safe(text)}"
            if status in (401, 403):
                message += f" (the key is read from {' or '.join(KEY_VARIABLES)})"
            raise (StatusError if status in _TEMPORARY_STATUSES else RefusedError)(message, status)
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise InfrastructureError(f"{self.url} sent no JSON: {self._safe(text)}") from None

    def _safe(self, text: str) -> str:
        """Returns a server's text as one short printable line, without the API key."""
        text = self._http.without_key(text.encode(errors="replace")).decode(errors="replace")
        words = " ".join(text.split())[:_MESSAGE_CHARACTERS]
        return "".join(c if c.isprintable() else " " for c in words)


def _is_temporary(status: int, text: str) -> bool:
    """Returns whether a retry may succeed.

    OpenAI also answers 429 for an account that has no credit, and waiting does not help with that.
    """
    return status in _TEMPORARY_STATUSES and "insufficient_quota" not in text


def _retry_after(headers: httpx2.Headers) -> float:
    """Returns the seconds that the server asks the client to wait, or 0 if it does not say."""
    seconds = 0.0
    with suppress(KeyError, ValueError, OverflowError):
        seconds = parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    for name, unit in (("retry-after", 1.0), ("retry-after-ms", 0.001)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
    return min(seconds, LONGEST_PAUSE) if seconds > 0 else 0.0


def _root_cause(error: BaseException) -> BaseException:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error
