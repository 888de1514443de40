-- What alerters of this version or a later one have told a channel.
SELECT task, health FROM pgsolo.verdict WHERE channel = :'channel';
