"""Benchmarks on seeded data. Every answer is checked, and every ratio is measured side by side."""
