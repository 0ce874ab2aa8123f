"""Does a rule contradict another?"""
