"""Which jobs are runs of one and the same job, and which belong to one user."""

import re

import msgspec

_GENERATED = re.compile(
    r"""-(
        [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}    # a UUID
      | 20\d\d-?\d\d-?\d\d([t-]?\d\d(-?\d\d){1,2}z?)?  # a date, perhaps with a time
      | \d{5,}                                       # a timestamp, or a pipeline's run number
      | [bcdfghjklmnpqrstvwxz2456789]{5}             # Kubernetes' generateName, which uses no vowels
      | (?=[a-f]*\d)[0-9a-f]{6,40}                   # a commit or a hash
      | (?=\w*(\d[a-z]+\d+[a-z]|[a-z]\d+[a-z]+\d+[a-z]))[a-z0-9]{5,12}  # letters and digits that keep changing
    )$""",
    re.VERBOSE,
)
_LONGEST_NAME = 253
_MOST_SUFFIXES = 3


def stem(name: str) -> str:
    """The name without generated suffixes. Short numbers stay: `resnet-50` is not a run of `resnet`."""
    for _ in range(_MOST_SUFFIXES if len(name) <= _LONGEST_NAME else 0):
        name = _GENERATED.sub("", name) or name
    return name


class Origin(msgspec.Struct, frozen=True):
    """Where a job came from. Its resubmissions have an equal origin."""

    namespace: str
    owner: str
    stem: str

    @property
    def user(self) -> tuple[str, str]:
        """Without an owner label, a namespace counts as one user."""
        return self.namespace, self.owner


def own_labels(user_name: str) -> tuple[str, ...]:
    """The owner labels that mean this signed-in user. A label cannot hold the `:` or `@` of `oidc:ann@example.org`."""
    account = user_name.rpartition(":")[2].rpartition("#")[2]
    forms = [account.partition("@")[0], *(account.replace("@", mark) for mark in ("_", ".", "-", "-at-"))]
    return tuple(dict.fromkeys(filter(None, [*forms, *(form.lower() for form in forms)])))
