"""An audit of the whole memory: trees and facts in, diagnoses and an edit out."""
