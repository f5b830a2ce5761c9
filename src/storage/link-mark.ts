// The editor's first load must recognise a link, so this is apart from the code that packs and unpacks one.

/** A link is a host's address, this mark, and the workflow's JSON as gzip in base64url. */
export const LINK_MARK = '#workflow=';

export const isLink = (text: string): boolean => /^\s*https?:\/\/[^\s#]+#workflow=/i.test(text);
