"""The exit statuses with which a worker enforces its limits, and their messages."""

import signal

from regbook.project.limits import Limits

OUTPUT_LIMIT_EXCEEDED = 86
MEMORY_LIMIT_EXCEEDED = 87


def describe_exit_status(status: int | None, limits: Limits) -> str:
    """Describe why a worker ended. A status of None means that it timed out."""
    if status is None:
        limit = f"timeout of {limits.timeout_seconds:g} s (`execute.timeout`"
    elif status == OUTPUT_LIMIT_EXCEEDED:
        limit = f"output limit of {limits.max_output_megabytes:g} MB (`regbook.output_megabytes`"
    elif status == MEMORY_LIMIT_EXCEEDED:
        limit = f"memory limit of {limits.max_memory_gigabytes:g} GB (`regbook.memory_gigabytes`"
    else:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"terminated its process ({cause})"
    return f"exceeded the {limit} in _config.yml)"
