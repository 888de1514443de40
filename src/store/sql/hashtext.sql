-- The key that an application gets from hashtext.
SELECT hashtext(:'name') AS key;
