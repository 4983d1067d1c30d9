READERS = ["developer", "customer", "manager", "governance"]
HOSTILE = ["$5 to $9", "<b>bold</b>", "{{x}}", "年齢", '"><img src="file:///no/such.png">', "=1|*a* @you"]
