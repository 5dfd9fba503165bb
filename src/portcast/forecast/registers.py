"""The registers that a thread needs, from the values that its code holds at once."""

from portcast.forecast.laws.form import Floats

# tools/check_registers.py compares this with what ptxas reports for the suite's kernels.
BASE_REGISTERS = 16  # for addresses, and for loads that are issued early
MOST_REGISTERS = 255  # a thread that needs more spills the rest to memory


def wanted_registers(live_words: Floats | float) -> Floats | float:
    return BASE_REGISTERS + live_words
