"""kmquiz as an LTI 1.3 tool: an LMS launches it, lists its class for it, and takes its scores.

The protocol is in `launches`, `registration`, `deep_linking` and `services`, which know nothing of a course. `tables`
and `outbox` keep what was learnt. `enrolment` and `syncing` join the two to the course. The pages are in `grader.web`.
"""
