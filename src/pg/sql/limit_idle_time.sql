-- Has the server end a pinned session that has gone silent, and so free its locks. It returns no
-- row, and sets nothing, on any backend but the expected one.
SELECT set_config('idle_session_timeout', :'limit', false) WHERE pg_backend_pid() = :'backend';
