-- Closes a request that will not run.
UPDATE pgsolo.trigger SET refusal = :'refusal', exit_code = :'exit_code' WHERE task = :'task' AND id = :'id';
