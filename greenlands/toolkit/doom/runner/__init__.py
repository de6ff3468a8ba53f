"""Runs the real engine, one process and one temporary folder for each episode."""
