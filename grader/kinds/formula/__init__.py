"""Expressions, equations and inequalities."""
