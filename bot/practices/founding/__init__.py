"""Make a company from a template, a file or a description, and tell it about the business."""

from bot.practices.founding import adopting, choosing, onboarding

COMMANDS = (*choosing.COMMANDS, *adopting.COMMANDS, *onboarding.COMMANDS)
