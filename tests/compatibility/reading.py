"""What a server tells of its jobs, less the wording, which a later release may improve."""


def _gist(verdict):
    return verdict and f"{verdict['cause']} of ranks {verdict['culprit_ranks']} on {verdict['culprit_pods']}"


def essence(report):
    attempts = [
        f"{one['number']} {one['started_at']} {one['state']}: {_gist(one['verdict'])}" for one in report["attempts"]
    ]
    return {"uid": report["uid"], "state": report["state"], "verdict": _gist(report["verdict"]), "attempts": attempts}


def told(server):
    jobs = {}
    for job in sorted(server.get("/api/v1/jobs").json()["jobs"], key=lambda job: job["name"]):
        path = f"/api/v1/jobs/{job['namespace']}/{job['name']}"
        lines, transitions, incidents = (
            server.get(f"{path}/{tail}").json()[key]
            for tail, key in (("logs", "lines"), ("history", "transitions"), ("incidents", "incidents"))
        )
        jobs[job["name"]] = {
            "report": essence(server.get(path).json()),
            "lines": ["{at} {pod} {attempt} {rank} {text}".format(**line) for line in lines],
            "transitions": ["{at} {attempt} {rank} {pod} {state}".format(**step) for step in transitions],
            "incidents": [
                f"{one['opened_at']} {_gist(one['verdict'])}, muted: {bool(one['muted'])}" for one in incidents
            ],
        }
    return jobs
