from app.base.database import transaction
from app.base.job_recovery import forget_failed_jobs
from app.base.jobs import job
from app.operations import retention, site_deletion

job("operations.apply_retention", cron="23 3 * * *")(retention.apply_retention)
job("operations.purge_site", retries=6)(site_deletion.purge_site)


@job("operations.forget_failed_jobs", cron="41 3 * * *")
def forget_failed() -> None:
    with transaction() as conn:
        forget_failed_jobs(conn)
