"""Run by `dashboard.store.schema`, within the transaction that it has opened."""

from alembic import context

given = context.config.attributes
context.configure(connection=given["connection"], version_table=given["version_table"])
context.run_migrations()
