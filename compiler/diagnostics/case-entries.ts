export const caseEntries = {};
