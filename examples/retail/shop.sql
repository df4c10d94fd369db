CREATE TABLE users (user_id TEXT PRIMARY KEY);
INSERT INTO users VALUES ('ines'), ('tomas');

CREATE TABLE payment_methods (
  payment_method_id TEXT PRIMARY KEY,
  user_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  balance NUMERIC(12, 2) -- gift cards only
);
INSERT INTO payment_methods VALUES
  ('card_ines', 'ines', 'credit_card', NULL),
  ('paypal_ines', 'ines', 'paypal', NULL),
  ('gift_ines', 'ines', 'gift_card', 0.30),
  ('card_tomas', 'tomas', 'credit_card', NULL);

CREATE TABLE variants (
  item_id TEXT PRIMARY KEY,
  product_id TEXT NOT NULL,
  available SMALLINT NOT NULL,
  price NUMERIC(12, 2) NOT NULL
);
INSERT INTO variants VALUES
  ('mug_white', 'mug', 1, 10.10),
  ('mug_blue', 'mug', 1, 10.25),
  ('mug_gold', 'mug', 1, 10.26),
  ('mug_red', 'mug', 0, 10.10),
  ('lamp_small', 'lamp', 1, 40.00),
  ('lamp_tall', 'lamp', 1, 35.00);

CREATE TABLE orders (order_id TEXT PRIMARY KEY, user_id TEXT NOT NULL, status TEXT NOT NULL);
INSERT INTO orders VALUES
  ('#1', 'ines', 'pending'),
  ('#2', 'ines', 'delivered'),
  ('#3', 'tomas', 'pending');

CREATE TABLE order_items (
  order_id TEXT NOT NULL,
  line_no INTEGER NOT NULL,
  item_id TEXT NOT NULL,
  price NUMERIC(12, 2) NOT NULL,
  PRIMARY KEY (order_id, line_no)
);
INSERT INTO order_items VALUES
  ('#1', 1, 'mug_white', 10.10),
  ('#1', 2, 'mug_white', 10.10),
  ('#1', 3, 'lamp_small', 40.00),
  ('#2', 1, 'mug_white', 10.10),
  ('#3', 1, 'lamp_small', 40.00);

CREATE TABLE payments (
  order_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  transaction_type TEXT NOT NULL,
  amount NUMERIC(12, 2) NOT NULL,
  payment_method_id TEXT NOT NULL,
  PRIMARY KEY (order_id, seq)
);
INSERT INTO payments VALUES
  ('#1', 1, 'payment', 60.20, 'card_ines'),
  ('#2', 1, 'payment', 10.10, 'card_ines'),
  ('#3', 1, 'payment', 40.00, 'card_tomas');
