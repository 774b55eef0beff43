"""Certificates, their claims and the checker, which never searches."""
