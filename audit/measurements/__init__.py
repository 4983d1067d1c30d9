"""Measurements that several checks share. Each takes the audit's context, and is made once."""
