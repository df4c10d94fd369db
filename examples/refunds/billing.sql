CREATE TABLE orders (
  order_id TEXT PRIMARY KEY,
  customer_id TEXT NOT NULL,
  status TEXT NOT NULL
);

INSERT INTO orders VALUES
  ('ORD-1001', 'CUST-7', 'delivered'),
  ('ORD-1002', 'CUST-7', 'in-transit'),
  ('ORD-2001', 'CUST-9', 'delivered');
