"""The section on accounts: how concentrated the posts are, and the share without the flagged. It names nobody."""

from dataclasses import dataclass, replace

import numpy as np

from elecbert.analysis.accounts.arrays import first_rows, numbered
from elecbert.analysis.accounts.detection import audit_posts
from elecbert.analysis.accounts.measures import POSTS_A_DAY, concentration
from elecbert.analysis.accounts.results import CAUTION, Audit, Concentration
from elecbert.analysis.accounts.shares import Comparison, compare, share_without
from elecbert.data.reader import PostReader
from elecbert.estimation.inputs.observations import Observations, post_keys
from elecbert.estimation.results.summary import Estimate
from elecbert.reporting.content import Chart, Section
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.sections.support import estimate_rows, side_by_side
from elecbert.study.folder import Study

# Beyond this, the audit would take longer than all the rest of the report.
MOST_ROWS_AUDITED = 500_000
_MOST_CLUSTERS = 5
_PART_WORTH_A_CAUTION = 0.05  # of the posts


@dataclass
class Accounts:
    concentration: Concentration
    audit: Audit | None = None  # None if there are too many posts
    shares: Comparison | None = None

    def summary(self) -> str:
        if not self.audit:
            return (
                f"Among the posts about the candidates: {self.concentration} With over {MOST_ROWS_AUDITED:,} rows, "
                "the report does not look for coordinated accounts. The audit command does."
            )
        return f"{self.concentration} {self.audit.finding()}" if self.audit.accounts else str(self.concentration)


def examine_accounts(posts: PostReader, study: Study | None, evidence: Evidence) -> Accounts | None:
    """`posts` gave the evidence. Of a study, all the posts are audited, as the command does."""
    if evidence.observations.based_on == "counts":
        return None
    if ((study and study.row_counts("read")) or evidence.row_counts).rows_read > MOST_ROWS_AUDITED:
        return Accounts(_concentration_of(evidence.observations)) if len(evidence.observations) else None
    if study and "read" in study.manifest.stages:
        posts = PostReader(replace(study.source("read"), is_announced=False), posts.options)
    found = audit_posts(posts.again())[0]
    whole, spec, observations = evidence.share, evidence.spec, evidence.observations
    if not (whole and spec and found.flagged_accounts):
        return Accounts(found.concentration, found)
    if spec.rule.excluded_authors:
        whole = share_without([], observations, spec)
    return Accounts(found.concentration, found, compare(whole, found.flagged_authors, observations, spec))


def _concentration_of(observations: Observations) -> Concentration:
    posts = first_rows(numbered(post_keys(observations.post_id, observations.wording)))
    return concentration(
        np.where(observations.has_author, observations.author, -1)[posts],
        np.where(observations.has_text[posts], numbered(observations.wording[posts]), -1),
        observations.is_retweet[posts],
    )


def account_cautions(accounts: Accounts | None) -> list[str]:
    """For the top of the page, where the flagged accounts wrote much or decide who leads."""
    if not (accounts and (found := accounts.audit)):
        return []
    part = found.flagged_posts / found.posts
    caution = f"Coordinated or high-volume accounts wrote {part:.1%} of the posts."
    if (shares := accounts.shares) and (without := shares.without_flagged):
        if _leader(without) != _leader(shares.whole):
            return [f"{caution} Without them, {_leader(without) or 'nobody'} has a clear lead."]
        moved = max(abs(share - shares.whole.shares[name]) for name, share in without.shares.items())
        caution += f" Leaving them out moves the shares by up to {moved:.1f} points."
    return [caution] * (part >= _PART_WORTH_A_CAUTION)


def _leader(estimate: Estimate) -> str | None:
    return None if estimate.too_close_to_call else estimate.leader


def accounts_section(accounts: Accounts | None, evidence: Evidence) -> Section:
    if not accounts:
        return Section("Accounts")
    notes, charts = [accounts.summary()], []
    if found := accounts.audit:
        notes += found.notes + [CAUTION] * bool(found.flagged_accounts)
        if shares := accounts.shares:
            notes += filter(None, [shares.note])
            charts += [_shares(shares.whole, shares.without_flagged, evidence)] if shares.without_flagged else []
        if found.clusters:
            charts.append(_clusters(found))
    return Section("Accounts", charts, notes)


def _shares(share: Estimate, without: Estimate, evidence: Evidence) -> Chart:
    ways = {"all accounts": share, "without flagged": without}
    caption = (
        "Coordinated accounts repeatedly post the same text, link or retweet at about the same time. High-volume "
        f"accounts post at least {POSTS_A_DAY} times a day, or far more than all but a few."
    )
    draw = side_by_side(ways, evidence, evidence.share_axis)
    return Chart("accounts", "With and without the flagged accounts", caption, estimate_rows("estimate", ways), draw)


def _clusters(found: Audit) -> Chart:
    rows = [
        {"cluster": number, "accounts": len(cluster.accounts), "posts": cluster.posts, "evidence": signal.action()}
        for number, cluster in enumerate(found.clusters[:_MOST_CLUSTERS], 1)
        for signal in [max(cluster.signals, key=lambda signal: signal.accounts)]
    ]
    largest = f"These are the {len(rows)} largest of {len(found.clusters):,}. " * (len(rows) < len(found.clusters))
    return Chart(
        "clusters", "Clusters of coordinated accounts", f"{largest}The audit command names their accounts.", rows
    )
