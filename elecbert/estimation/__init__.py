"""From judged posts to support among posters, a forecast of the vote, and the errors of both."""
