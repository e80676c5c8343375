"""This package recognises habits from other notations in a faulty formula, and respells them in Event-B.

It only words an error and offers a fix. A formula is never checked in its respelt form.
"""
