"""Small UCLID5 models, analysed and run in this process."""

from obligato.core.check_groups import summarise
from obligato.core.outcomes import Outcomes
from obligato.core.project import Options, Project
from obligato.core.sanity_checks import Finding
from obligato.core.source import Source
from obligato.core.tasks import Budget
from obligato.languages.registry import updated_options
from obligato.languages.uclid.language import Uclid

PATH = "m.ucl"


def main(body, control="bmc(3);", before=""):
    block = f"control {{ {control} }}" if control else ""
    return f"{before}\nmodule main {{\n{body}\n{block}\n}}\n"


def analyse(text, **options):
    return Uclid().analyse(Project({PATH: Source(PATH, text)}, (PATH,), options=updated_options(Options(), options)))


def errors(text, **options):
    """Return each error as the text that it marks and its message."""
    return [(text[slice(*p.location.span)], p.message) for p in analyse(text, **options).problems if p.is_error]


def failing(run):
    """Return the outcome of each check of a `Checked` run that does not pass, by name."""
    return {check["name"]: check["outcome"] for check in run.all_checks if not check["passes"]}


def outcomes_at(run, title):
    return {check["outcome"] for check in run.all_checks if check["name"].endswith(title)}


def warnings(run):
    """Return the text that the problems of a `Checked` run mark, by their codes."""
    return {one.code: run.report.source(one.location)[one.location.span] for one in run.report.problems}


class Run:
    def __init__(self, text, **options):
        assert errors(text, **options) == []
        self.text, self.analysis, self.results = text, analyse(text, **options), {}
        self.verdicts = {check: self.run(check.task) for check in self.analysis.checks}
        self.further = {check: self.run(check.task) for check in self.analysis.further_checks}

    def run(self, task):
        if task.key not in self.results:
            self.results[task.key] = task.run(Budget(30, float("inf")))
        return task.pick(self.results[task.key]) if task.pick else self.results[task.key]

    def __getitem__(self, name):
        return next(verdict for check, verdict in self.verdicts.items() if check.name == name)

    @property
    def failing(self):
        """Return the first step at which each claim is refuted. All else must hold."""
        assert all(verdict.holds or verdict.status == "refuted" for verdict in self.verdicts.values()), self.verdicts
        refuted = [check for check, verdict in self.verdicts.items() if verdict.status == "refuted"]
        return {check.group.removeprefix("property "): check.step for check in sorted(refuted, key=lambda c: -c.step)}

    @property
    def statuses(self):
        outcomes = Outcomes(self.verdicts | self.further, self.analysis.premises)
        return {s.name.removeprefix("property "): summarise(s, outcomes).text for s in self.analysis.check_groups}

    def triage(self, name):
        return self.run(next(check for check in self.verdicts if check.name == name).triage())

    @property
    def findings(self):
        problems = [
            p
            for sanity_check in self.analysis.sanity_checks
            if isinstance(finding := self.run(sanity_check.task), Finding)
            for p in sanity_check.report(finding)
        ]
        return {self.text[slice(*problem.location.span)]: problem.message for problem in problems}
