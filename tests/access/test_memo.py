import asyncio

import pytest

from dashboard.web.access.memo import Memo


class Counter:
    def __init__(self):
        self.calls = 0

    async def __call__(self):
        self.calls += 1
        await asyncio.sleep(0)
        return self.calls


@pytest.mark.parametrize(("lifetime", "later"), [(3600, 1), (0, 2)])
async def test_callers_share_one_question_and_its_answer_while_it_lasts(lifetime, later):
    memo, ask = Memo(lifetime, 10), Counter()
    assert await asyncio.gather(*(memo.get("key", ask) for _ in range(5))) == [1] * 5
    assert await memo.get("key", ask) == later


async def test_the_oldest_answer_makes_room():
    memo, ask = Memo(3600, 2), Counter()
    assert [await memo.get(key, ask) for key in "abcba"] == [1, 2, 3, 2, 4]


async def test_a_failure_is_not_remembered():
    async def fail():
        raise OSError

    memo = Memo(3600, 10)
    with pytest.raises(OSError):
        await memo.get("key", fail)
    assert await memo.get("key", Counter()) == 1


async def test_a_caller_who_hangs_up_does_not_fail_the_others():
    memo, release = Memo(3600, 10), asyncio.Event()
    first, second = (asyncio.create_task(memo.get("key", release.wait)) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    release.set()
    assert await second is True
