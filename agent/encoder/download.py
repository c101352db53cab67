"""Gets the published files through Hugging Face's client, which reads HF_ENDPOINT, HF_HUB_OFFLINE and the proxy."""

import io
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

from .files import Report, Unavailable
from .published import CONFIG, FILES, REPOSITORY, REVISION, WEIGHTS_BYTES

_ANSWER_SECONDS = 10


def download(folder: Path, report: Report) -> Path:
    """Returns where the files are: in `folder`, or in the client's own cache if that has them already."""
    cached = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    hub = urlsplit(constants.ENDPOINT).hostname
    # The other transport keeps files outside the folder, and holds far more in memory.
    constants.HF_HUB_DISABLE_XET = True
    try:
        # A download would try for half a minute before it admitted that there is no network.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, CONFIG, revision=REVISION), token=False, timeout=_ANSWER_SECONDS)
        report(f"Fetching the sentence encoder from {hub}, once ({WEIGHTS_BYTES // 10**6} MB)")
        for name in FILES:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False, tqdm_class=_bar(report))
    # The client raises its own errors, its HTTP library's and the disk's.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise Unavailable(f"Cannot fetch the sentence encoder from {hub} ({cause})") from error
    return folder


def _bar(report: Report) -> Any:
    class Tenths(tqdm):
        """A line for each tenth of the weights, which reads as well in a log as in a terminal."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": True})  # type: ignore[no-untyped-call]
            self._received = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            before = int(10 * self._received // WEIGHTS_BYTES)
            self._received += n or 0
            if (tenths := int(10 * self._received // WEIGHTS_BYTES)) > before:
                report(f"Fetching the sentence encoder: {10 * tenths}%")

    return Tenths
