export const weakRuleEntries = {};
