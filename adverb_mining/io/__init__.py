"""Plumbing: users' tables, safe files and folders, line logs, locks, versions, downloads and executors."""
