"""This package holds Event-B's mathematical language: its trees and types, its parser and its printer."""
