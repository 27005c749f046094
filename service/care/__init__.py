"""Looking after an installation: backups, exports, checks, logs, metrics and tidying."""
