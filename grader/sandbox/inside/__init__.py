"""What runs inside the sandbox. These modules import no other part of kmquiz but `wire`, which holds no answer."""
