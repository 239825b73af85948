"""Preference and quality from reading behaviour, after Lu et al. (WWW 2019)."""
