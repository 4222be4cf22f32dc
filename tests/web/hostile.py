"""A job whose every piece of text tries to be markup, a template or a terminal command."""

from tests.support.timelines import Story

MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
HTMX = '</span><div class="planted" hx-get="/healthz" hx-trigger="load" id="content">'
ESCAPES = "\x1b[31mred\x1b]0;title\x07\x1b[2J\u202egnp.exe"
NAME = "a\"'><img src=x onerror=alert(3)>"


def hostile_story():
    story = Story(NAME, namespace="hostile")
    story.manifest["metadata"]["annotations"] = {"note": MARKUP + ESCAPES}
    story.submit().event(story.worker(1), MARKUP, MARKUP + HTMX + ESCAPES).launch()
    for text in (MARKUP, HTMX, ESCAPES, "x" * 20_000, "Traceback (most recent call last):", f"ValueError: {MARKUP}"):
        story.wait(1).say(text, 1)
    story.say("Primary job  terminated normally, but 1 process returned")
    story.say("mpirun detected that one or more processes exited with non-zero status, thus causing")
    story.say("the job to be terminated. The first process to do so was:")
    return story.say("  Process name: [[23765,1],1]").say("  Exit code:    1").exit(1)
